function refused(code, varargin)
    try
        code();
    catch failure
        assert(strncmp(failure.identifier, 'ctrl:', 5), '%s', failure.message);
        for words = varargin
            assert(~isempty(strfind(failure.message, words{1})), '%s', failure.message);
        end
        return
    end
    error('%s was not refused', func2str(code));
end
