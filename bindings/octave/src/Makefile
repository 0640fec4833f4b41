# Octave's `pkg install` runs this. `make matlab` builds the same source for MATLAB.
MKOCTFILE ?= mkoctfile
MEX ?= mex

ifneq ($(shell pkg-config --exists ctrl && echo found),found)
$(error pkg-config cannot find libctrl: install it, and add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH)
endif
includes := $(shell pkg-config --cflags-only-I ctrl)
libraries := $(shell pkg-config --libs ctrl)

ctrl_mex.mex: ctrl_mex.cpp mex_language.hpp
	$(MKOCTFILE) --mex -std=c++17 $(includes) $< $(libraries)

.PHONY: matlab
matlab:
	$(MEX) -outdir ../inst 'CXXFLAGS=$$CXXFLAGS -std=c++17' $(includes) ctrl_mex.cpp \
		'LINKLIBS=$$LINKLIBS $(libraries)'
