function number = tile_number(t)
%TILE_NUMBER  What ctrl_mex knows the tile by.
    number = t.tile_number;
end
