function name = underlyingType(t)
%UNDERLYINGTYPE  The class of a tile's elements.
    name = t.type;
end
