function t = saveobj(t)
%SAVEOBJ  A saved tile has no data, and no share in the life of the original.
    t.tile_number = uint64(0);
    t.guard = [];
end
