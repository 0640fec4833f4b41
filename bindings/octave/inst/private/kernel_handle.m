function f = kernel_handle(recipe)
%KERNEL_HANDLE  A kernel as a function. It keeps the recipe, so that it still works after save and load.
    number = ctrl_mex('kernel', recipe);
    f = @(varargin) ctrl_mex('call', number, recipe, varargin{:});
end
