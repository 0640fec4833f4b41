% These lines are typed at the prompt, to which an interrupt returns. None may print "failed".
gate = ctrl_kernel('gate(int action, OUT uint64 address)', struct('CPU', fileread('gate.txt')), ...
                   'device', 'cpu');
held = ctrl_load('held.json', 'device', device);
signal = ctrl_zeros(1, 'uint64');
count = 5e6;

% A wait for a tile, which is then cleared with the kernel in flight.
address = gate(0, 0);
copy = held(address, ctrl_tile(repmat(3, count, 1)));
gate(1, signal); gather(copy); disp('failed');
gate(1, signal); ctrl_sync(); disp('failed');
view = select(copy, count);
clear copy
gate(2, 0);
same(gather(view), 3);

% A call whose arrays the device is using in place, and a `clear all` before it has ended.
gate(0, 0);
x = repmat(4, count, 1);
gate(1, signal); held(address, x); disp('failed');
setappdata(0, 'kept', {gate, held, address, signal});
clear all
kept = getappdata(0, 'kept');
[gate, held, address, signal] = kept{:};
gate(2, 0);
same(held(address, 1:5e6), 1:5e6);

% Octave ends with such a call in flight.
gate(0, 0);
gate(1, signal); held(address, ones(5e6, 1)); disp('failed');
gate(2, signal);
