% Octave's side of row P2: call.m DESCRIPTION DEVICE LENGTH CALLS FIGURES RESULT CLASS ROWS
if ~exist('ctrl_load', 'file')
    if isempty(pkg('list', 'ctrl'))
        disp('the Octave package ctrl is not installed');
        exit(77);
    end
    pkg('load', 'ctrl');
end
words = argv();
[description, device, count, calls, figures, result, type, rows] = words{end - 7:end};
if strcmp(type, 'float')
    type = 'single';
end

% The first run warms up.
function [seconds, value] = timed(f, a, b, calls)
    for call = 1:calls
        value = f(a, b);
    end
    start = tic();
    for call = 1:calls
        value = f(a, b);
    end
    seconds = toc(start) / calls;
end

i = reshape(0:str2double(count) - 1, [], str2double(rows))';
a = cast(mod(i, 4096), type);
b = cast(0.5 * mod(i, 1024), type);

add = ctrl_load(description, 'device', device);
[ours, value] = timed(add, a, b, str2double(calls));
[~, steps] = add(a, b, 'timed', true);
builtin_seconds = timed(@plus, a, b, str2double(calls));

file = fopen(figures, 'w');
fprintf(file, '%g ', ours, steps.conversion, steps.transfer, steps.kernel, builtin_seconds);
fclose(file);
file = fopen(result, 'w');
fwrite(file, double(value'), 'double');
fclose(file);
