function values = with_options(values, pairs)
%WITH_OPTIONS  Replace the defaults in a struct by pairs of a name and its text.
    for i = 1:2:numel(pairs)
        name = one_text(pairs{i}, 'an option''s name');
        if ~isfield(values, lower(name))
            error('ctrl:invalid', 'there is no option ''%s'': give ''%s'' and then its value', ...
                  name, strjoin(fieldnames(values)', ''' or '''));
        elseif i == numel(pairs)
            error('ctrl:invalid', '%s: it has no value', name);
        end
        values.(lower(name)) = one_text(pairs{i + 1}, name);
    end
end
