function count = length(t)
%LENGTH  As for an array.
    count = max(size(t)) * ~isempty(t);
end
