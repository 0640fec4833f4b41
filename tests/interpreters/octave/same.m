function same(found, wanted)
    assert(class(found), class(wanted));
    assert(found, wanted);
    assert(isequaln(found, wanted));
end
