function x = ctrl_mex_result(position, sizes, type)
%CTRL_MEX_RESULT  An array that no variable shares, for ctrl_mex to fill with a call's result.

    % Octave takes several times longer to make a large array than a kernel takes to fill it. In a
    % loop, the result of the call before last is usually free by now, and is used again.
    persistent recent
    most_bytes = 2^28;
    recent = [recent; cell(position - size(recent, 1), 2)];
    x = recent{position, 2};
    recent(position, :) = {[], recent{position, 1}};
    if isa(x, type) && numel(x) == prod(sizes)
        x = reshape(x, sizes);
    else
        x = zeros(sizes, type);
    end
    x(1) = 0; % this copies it if anything else still holds it
    if numel(x) * numel(typecast(x(1), 'uint8')) <= most_bytes
        recent{position, 1} = x;
    end
end
