devices = ctrl_devices();
assert(all(ismember({'cpu', device}, {devices.name})));

% Arrays go into tiles and come back as they were.
for x = {[1.5, NaN, -Inf], -2:2, single(pi), [true; false], [], zeros(0, 3, 'int8'), eye(3), ...
         intmax('int64') - int64(0:2), intmax('uint64'), intmin('int32'), rand(2, 3, 4, 5), ...
         rand(1, 20000), rand(20000, 1, 'single'), randi(9, [200, 100], 'uint16'), rand(200) > 0.5}
    same(gather(ctrl_tile(x{1})), full(x{1}));
end
same(gather(ctrl_tile(speye(2))), [1, 0; 0, 1]);
same(gather(ctrl_tile([0, 1], 'logical')), [false, true]);
same(gather(ctrl_zeros(2, 'uint8')), zeros(2, 'uint8'));
same(gather(ctrl_zeros(2, 3, 4)), zeros(2, 3, 4));

refused(@() ctrl_tile([1, 3.5; 2, 4], 'int32'), '[1, 2] is 3.5');
refused(@() ctrl_tile([1, NaN], 'int32'), 'NaN');
refused(@() ctrl_tile(256, 'uint8'), '256');
refused(@() ctrl_tile(1e39, 'single'), 'float cannot hold');
refused(@() ctrl_tile(intmax('int64'), 'double'), '9223372036854775807');
refused(@() ctrl_tile(zeros(2, 2, 2, 2, 2)), '5 dimensions');
refused(@() ctrl_tile(1, 'half'), 'type: ''half''');
for x = {'1', 1i, {1}, struct(), @sin, containers.Map(), ctrl_tile(1)}
    refused(@() ctrl_tile(x{1}), 'x: it ');
end
for sizes = {-1, 1.5, NaN, [], ones(1, 5), {}}
    refused(@() ctrl_zeros(sizes{1}), 'size');
end
refused(@() ctrl_zeros(2^40), 'memory');

% A large result's memory is used again only when nothing holds it, or any part of it.
tile = ctrl_zeros(200, 200);
kept = cell(1, 12);
for i = 1:12
    write(tile, i * eye(200) + (i > 6) * tril(ones(200), -1));
    x = gather(tile);
    assert(x * (x \ ones(200, 1)), ones(200, 1), 1e-9); % which notes that x is triangular
    parts = {x, x(:, 1), x(1)};
    kept{i} = parts{1 + mod(i, 3)};
end
same(cellfun(@(x) x(1), kept), 1:12);

% Subscripts are the language's.
x = rand(3, 4, 5);
tile = ctrl_tile(x);
for code = {@size, @numel, @ndims, @length, @isempty, @(x) size(x, 2), @(x) size(x, 7), ...
            @(x) x(2, 3, 4), @(x) x(:, 2, :), @(x) x(2:end, [1, 3], end), @(x) x(:), @(x) x(end), ...
            @(x) x([true, false, true], 4:-1:1, 1), @(x) x(2, end), @(x) x([], :, :), ...
            @(x) x([60, 1, 14, 1]), @(x) x([9; 4]), @(x) x([3, 1], :, [5; 5; 2]), ...
            @(x) x(3:-1:2, 4, 1)}
    same(code{1}(tile), code{1}(x));
end
row = ctrl_tile(1:9);
for code = {@(x) x(3), @(x) x([2; 4]), @(x) x(:), @(x) x([1, 2; 3, 4]), @(x) x(end:-1:1), ...
            @(x) x([4; 2])}
    same(code{1}(row), code{1}(1:9));
end
fail('tile(4, 1, 1)', 'out of bound');

view = select(tile, [1, 3], ':', 2);
write(view, reshape(1:8, 2, 4));
write(select(view, 2, 3:4, ':'), -1);
x([1, 3], :, 2) = [1, 3, 5, 7; 2, 4, -1, -1];
same(gather(tile), x);
refused(@() select(tile, 0, 1, 1), 'subscript 1', 'outside 1 to 3');
refused(@() select(tile, 1, [1, 2, 4], 1), 'subscript 2', 'equal steps');
refused(@() write(view, ones(4, 2)), 'value', '4 x 2');
refused(@() vertcat(tile, tile), 'gather');
fail('tile(1) = 0', 'write\(select');
counts = ctrl_tile(int32(1:3));
refused(@() write(counts, [7, 8, 0.5]), 'value', '[1, 3]');
same(gather(counts), int32(1:3));
filled = ctrl_zeros(2, 3);
write(filled, 1:6);
same(gather(filled), reshape(1:6, 2, 3));

% Kernels from source.
for name = {'cpu', device}
    mark = ctrl_kernel('mark(int w, IN int a, OUT int b, REDUCE_SUM int total)', {
        'int value = hit(a, threadId.x, threadId.y);'
        'hit(b, threadId.x, threadId.y) = w * value + PLACE(threadId.x, threadId.y);'
        'ctrl_reduce(total, value);'
    }, 'Device', name{1}, 'declarations', '#define PLACE(i, j) (10 * (i) + (j))');
    a = [1, 3, 5; 2, 4, 6];
    marked = int32(100 * a + [0; 10] + (0:2));
    [b, total] = mark(100, a);
    same(b, marked);
    same(total, int32(21));
    same(mark(100, a(1, :)), marked(1, :));
    same(mark(100, zeros(0, 3)), zeros(0, 3, 'int32'));

    given = -ones(2, 3, 'int32');
    same(mark(100, a, given, 'threads', [1, 3]), [marked(1, :); -1, -1, -1]);
    same(given, -ones(2, 3, 'int32'));

    b = ctrl_zeros(2, 3, 'int32');
    [~, total] = mark(100, a, b);
    same(total(1), int32(21));
    before = gather(b);
    mark(0, a, b);
    same(before, marked);
    same(gather(b), marked - 100 * a);
end
refused(@() mark(0.5, a), 'argument ''w''', '0.5');
refused(@() mark(1:2, a), 'argument ''w''');
refused(@() mark('1', a), 'argument ''w''', 'char');
refused(@() mark(b, a), 'argument ''w''');
refused(@() mark(1), 'argument ''a''', 'missing');
refused(@() mark(1, ctrl_tile(a)), 'argument ''a''', 'double');
refused(@() mark(1, a, zeros(2, 4)), 'argument ''a''');
refused(@() mark(1, a, a, 0, 5), '5 arguments');
refused(@() mark(1, a, 'threads', -1), 'threads');
fail('[p, q, r] = mark(1, a)', '2 results');
refused(@() ctrl_kernel('k(IO int a)', 'nonsense % 2;', 'device', 'cpu'), 'nonsense');
refused(@() ctrl_kernel('k(IO int a)', struct('SOME', '')), 'SOME');
refused(@() ctrl_kernel('k(IO int a)', 1), 'body');
refused(@() ctrl_kernel('k(IO int a)', '', 'device', 'cuda:99'), 'cuda:99');
refused(@() ctrl_kernel('k(IO int a)', '', 'cpu'), '''device''');

same(feval(ctrl_kernel('k(IN int a, OUT int b)', 'hit(b, threadId.x) = -hit(a, threadId.x);'), ...
           1:3, 'threads', 3), -int32(1:3));

% A failure on the device is reported once, where its result is read.
failing = ctrl_kernel('k(IO int a)', struct('CPU', 'Ctrl_Fail("no luck");'), 'device', 'cpu');
failing(counts, 'threads', 1);
refused(@() gather(counts), 'no luck');
ctrl_sync();
write(counts, 1);
same(gather(counts), int32([1, 1, 1]));
failing(counts, 'threads', 1);
refused(@ctrl_sync, 'no luck');

% Descriptions: an input that is an output too, and integers beyond a double's.
update = ctrl_load('update.json', 'device', device);
counts = repmat(int64(10), 2, 3);
wanted = counts + int64([0, 2, 4; 6, 8, 10]);
[found, total, seconds] = update(2, counts, 'timed', true);
same(found, wanted);
same(total, 90);
same(fieldnames(seconds), {'conversion'; 'transfer'; 'kernel'});
same(counts, repmat(int64(10), 2, 3));
tile = ctrl_tile(counts);
same(gather(update(2, tile)), wanted);
same(gather(tile), counts);
same(update(-1, repmat(intmax('int64'), 1, 6)), intmax('int64') - int64(0:5));

refused(@() update(1, 1:5), '''counts''', '6');
refused(@() update(1, ctrl_tile(1:5, 'int64')), '''counts''', '6');
refused(@() update(1, ctrl_tile(1:6)), '''counts''', 'double');
refused(@() update(1, 'abcdef'), '''counts''', 'char');
refused(@() ctrl_load('faulty.json'), 'class', 'lung');
refused(@() ctrl_load('absent.json'), 'absent.json');
refused(@() ctrl_load(1), 'path');
