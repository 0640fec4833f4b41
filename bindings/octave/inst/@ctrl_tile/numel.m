function count = numel(t, varargin)
%NUMEL  As for an array. With subscripts, it is how many results indexing gives.
    count = 1;
    if nargin == 1
        count = prod(size(t));
    end
end
