function empty = isempty(t)
%ISEMPTY  As for an array.
    empty = numel(t) == 0;
end
