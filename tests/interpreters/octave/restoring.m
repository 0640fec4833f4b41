folder = pwd();
cd(tempdir());
for file = {'workspace.txt', 'workspace.bin'}
    loaded = load(fullfile(folder, file{1}));
    same(loaded.mmult(eye(16), magic(16)), int32(magic(16)));
    same(loaded.twice(1:2), [2, 4]);
    refused(@() loaded.twice(loaded.tile), 'argument ''a''', 'saved');
    same(strtrim(evalc('disp(loaded.tile)')), '1x2 double tile');
end
