function varargout = size(t, varargin)
%SIZE  As for an array.
    sizes = t.sizes(1:max([2, find(t.sizes ~= 1, 1, 'last')]));
    if nargin > 1
        dimensions = [varargin{:}];
        sizes(end + 1:max(dimensions)) = 1;
        sizes = sizes(dimensions);
    end
    if nargout > 1
        sizes(end + 1:nargout) = 1;
        varargout = num2cell([sizes(1:nargout - 1), prod(sizes(nargout:end))]);
    else
        varargout = {sizes};
    end
end
