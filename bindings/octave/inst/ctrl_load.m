function f = ctrl_load(path, varargin)
%CTRL_LOAD  Load a kernel that a JSON file describes.
%   F = ctrl_load(PATH) runs on the best device for which the description has a file.
%   F = ctrl_load(PATH, 'device', NAME) runs on that device.
%
%   F is a function handle that takes the inputs in order and returns the outputs. They are tiles
%   if any input is one. The kernel receives a matrix row by row.
%   [..., SECONDS] = F(..., 'timed', true) also says where the time went.
%
%   See also ctrl_kernel, ctrl_devices.
    narginchk(1, Inf);
    options = with_options(struct('device', 'auto'), varargin);
    path = one_text(path, 'path');
    if strncmp(path, '~/', 2)
        path = fullfile(getenv('HOME'), path(3:end));
    elseif ~strncmp(path, '/', 1)
        path = fullfile(pwd(), path);
    end
    f = kernel_handle({options.device, path});
end
