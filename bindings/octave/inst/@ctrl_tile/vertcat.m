function joined = vertcat(varargin)
%VERTCAT  Refused, since the result would be an array of tiles that passed for its first.
    error('ctrl:invalid', 'tiles cannot be concatenated: gather them first, or use a cell');
end
