function joined = one_text(given, name)
%ONE_TEXT  One row of characters, from text in any of its forms.
    if isstring(given) || (ischar(given) && size(given, 1) > 1)
        given = cellstr(given);
    end
    if iscellstr(given)
        joined = strjoin(given(:)', newline());
    elseif ischar(given)
        joined = given;
    else
        error('ctrl:invalid', '%s: it must be text, and is of class %s', name, class(given));
    end
end
