function x = gather(t)
%GATHER  Wait for a tile, and copy it into an array.
    x = ctrl_mex('read', t);
end
