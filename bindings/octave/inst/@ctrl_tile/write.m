function write(t, value)
%WRITE  Change a tile or a view, to an array of its size or to one value throughout.
    ctrl_mex('write', t, value);
end
