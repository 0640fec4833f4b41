function view = select(t, varargin)
%SELECT  A view that shares a tile's data.
%   select(T, I, J, ...) takes for each dimension ':', or indices that rise in equal steps.
    view = ctrl_mex('select', t, varargin{:});
end
