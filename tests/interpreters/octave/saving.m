mmult = ctrl_load('mmult.json', 'device', device);
twice = ctrl_kernel('twice(IO double a)', 'hit(a, threadId.x) *= 2;', 'device', 'cpu');
tile = ctrl_tile([1, 2]);
save('workspace.txt');
save('-binary', 'workspace.bin');
save('-v7', 'workspace.mat', 'tile');

% A loaded copy has no hold on the original.
loaded = load('workspace.mat');
refused(@() gather(loaded.tile), 'saved');
clear loaded
same(gather(twice(tile)), [2, 4]);

% The last name of a tile frees it.
number = tile_number(tile);
other = tile;
clear tile
same(gather(other), [2, 4]);
clear other
fields = struct('tile_number', number, 'sizes', [1, 2], 'type', 'double');
refused(@() gather(ctrl_tile(fields)));
