function last = end(t, position, count)
%END  The last index.
    sizes = cell(1, count + 1);
    [sizes{:}] = size(t);
    last = sizes{position};
    if position == count
        last = last * sizes{count + 1};
    end
end
