function ctrl_sync()
%CTRL_SYNC  Wait until every device is idle.
%   ctrl_sync() also throws any failure that no result has reported.
    ctrl_mex('sync');
end
