function t = ctrl_zeros(varargin)
%CTRL_ZEROS  Make a tile of zeros.
%   T = ctrl_zeros(M, N, ..., CLASS) takes its sizes and its optional class as zeros does.
%
%   See also ctrl_tile.
    type = 'double';
    if nargin > 0 && (ischar(varargin{end}) || isstring(varargin{end}))
        type = char(varargin{end});
        varargin(end) = [];
    end
    if ~all(cellfun(@isnumeric, varargin))
        error('ctrl:invalid', 'size: it must be numeric');
    end
    sizes = cellfun(@(given) double(given(:)'), varargin, 'UniformOutput', false);
    sizes = [sizes{:}];
    if isscalar(sizes)
        sizes = [sizes, sizes];
    end
    t = ctrl_mex('zeros', sizes, type);
end
