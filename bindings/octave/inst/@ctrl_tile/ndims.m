function count = ndims(t)
%NDIMS  As for an array.
    count = numel(size(t));
end
