function x = subsref(t, index)
%SUBSREF  Read elements. Only a view is copied, if the subscripts make one, or else a few elements.
    subscripts = index(1).subs;
    x = [];
    if isscalar(index) && strcmp(index.type, '()') && all(cellfun(@isvector, subscripts)) && ...
            (numel(subscripts) > 1 || (isnumeric([subscripts{:}]) && numel(t) > 1))
        try
            t = select(t, subscripts{:});
            index = [];
        catch
            x = picked(t, subscripts);
        end
    end
    if isempty(x)
        % Ordinary indexing takes more kinds of subscript, and words its own errors.
        x = gather(t);
        if ~isempty(index)
            x = subsref(x, index);
        end
    end
end

function x = picked(t, subscripts)
    x = [];
    if all(cellfun(@(s) (isnumeric(s) && isreal(s)) || isequal(s, ':'), subscripts))
        x = ctrl_mex('pick', t, subscripts{:});
    end
    if isscalar(subscripts) && ~isempty(x)
        % One subscript gives its own shape, unless the tile is a vector too.
        sizes = size(t);
        if nnz(sizes > 1) == 1
            sizes(sizes > 1) = numel(x);
        else
            sizes = size(subscripts{1});
        end
        x = reshape(x, sizes);
    end
end
