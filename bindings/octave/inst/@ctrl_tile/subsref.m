function x = subsref(t, index)
%SUBSREF  Read elements. Only a view is fetched, if the subscripts make one.
    subscripts = index(1).subs;
    if isscalar(index) && strcmp(index.type, '()') && all(cellfun(@isvector, subscripts)) && ...
            (numel(subscripts) > 1 || (isnumeric([subscripts{:}]) && numel(t) > 1))
        try
            t = select(t, subscripts{:});
            index = [];
        catch
            % Ordinary indexing takes more kinds of subscript, and words its own errors.
        end
    end
    x = gather(t);
    if ~isempty(index)
        x = subsref(x, index);
    end
end
