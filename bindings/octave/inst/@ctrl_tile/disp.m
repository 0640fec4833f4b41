function disp(t)
%DISP  Show a tile's size and class, without waiting for its data.
    sizes = sprintf('%dx', size(t));
    fprintf('  %s %s tile\n', sizes(1:end - 1), t.type);
end
