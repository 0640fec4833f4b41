function t = ctrl_tile(x, type)
%CTRL_TILE  Copy an array into a tile, which stays on the device that uses it.
%   T = ctrl_tile(X) keeps the class of X, and T = ctrl_tile(X, CLASS) converts it.
%
%   gather(T) and T(i, j) read it, select(T, i, j) gives a view, and write(T, X) changes it. Like a
%   handle, it is not copied on assignment. Its data is not saved with the workspace.
%
%   See also ctrl_zeros, ctrl_kernel.

    % This is no classdef, since Octave cannot save a workspace that holds an object of one.
    if nargin == 0
        x = struct('tile_number', uint64(0), 'sizes', [0, 0], 'type', 'double', 'guard', []);
        t = class(x, 'ctrl_tile');
    elseif isstruct(x) && isfield(x, 'tile_number') % from ctrl_mex
        number = x.tile_number;
        x.guard = onCleanup(@() ctrl_mex('free', number));
        t = class(x, 'ctrl_tile');
    elseif nargin == 1
        t = ctrl_mex('tile', x);
    else
        t = ctrl_mex('tile', x, type);
    end
end
