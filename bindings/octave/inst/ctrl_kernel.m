function f = ctrl_kernel(signature, body, varargin)
%CTRL_KERNEL  Compile a kernel from C source text.
%   F = ctrl_kernel(SIGNATURE, BODY) runs on the fastest device.
%   F = ctrl_kernel(..., 'device', NAME, 'declarations', TEXT) names the device, and gives C macros,
%   types and functions for the body.
%
%   BODY is text or a cell of lines, in which X(i, j) is hit(X, i - 1, j - 1). A struct gives a body
%   for each of the kinds GENERIC, GPU, CPU, CUDA and OPENCLGPU.
%
%   F is a function handle that takes the parameters in order and returns those that are written.
%   It writes tiles in place, and never changes an array. Outputs at the end may be left out.
%   F(..., 'threads', SIZES) gives the thread space.
%
%     scale = ctrl_kernel('scale(float w, IN float a, OUT float b)', ...
%                         'hit(b, threadId.x) = w * hit(a, threadId.x);');
%     scale(2, 1:3)
%
%   See also ctrl_load, ctrl_tile.
    narginchk(2, Inf);
    options = with_options(struct('device', 'auto', 'declarations', ''), varargin);
    if ~(isstruct(body) && isscalar(body))
        body = struct('GENERIC', {body});
    end
    recipe = {options.device, one_text(signature, 'signature'), options.declarations};
    for kind = fieldnames(body)'
        recipe = [recipe, kind, {one_text(body.(kind{1}), 'body')}];
    end
    f = kernel_handle(recipe);
end
