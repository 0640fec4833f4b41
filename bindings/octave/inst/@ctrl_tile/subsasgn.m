function t = subsasgn(t, ~, ~)
%SUBSASGN  Refused, since an assignment is expected to leave other variables as they are.
    error('ctrl:invalid', ['this would change the tile under all its names: to do so, use ', ...
                           'write(select(tile, ...), value)']);
end
