mmult = ctrl_load('mmult.json', 'device', device);
a = randi([-99, 99], 16);
b = randi([-99, 99], 16);
product = int32(a * b);
same(mmult(a, int8(b)), product);
same(mmult(reshape(a', 1, []), reshape(b', [], 1)), reshape(product', 1, []));
same(gather(mmult(mmult(ctrl_tile(a, 'int32'), b), eye(16))), product);
same(gather(mmult(a, select(ctrl_tile(int32([a, b])), ':', 17:32))), product);

variance = ctrl_load('variance.json', 'device', device);
x = 3 + 2 * randn(10000, 1);
assert(abs(variance(x) / var(x) - 1) < 1e-4);
same(gather(variance(ctrl_tile(single(x')))), variance(x));
x(7) = NaN;
assert(isnan(variance(x)));
