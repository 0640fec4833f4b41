function list = ctrl_devices()
%CTRL_DEVICES  List the devices.
%   LIST = ctrl_devices() is a struct array with the fields name, model, memory (bytes), units,
%   emulator, shares_host_memory and problem. An entry whose problem is not empty is a backend that
%   offers no device, and says why.
    list = ctrl_mex('devices');
end
