# SPDX-License-Identifier: MIT
# Installation and Debian packages. Included by the top Makefile.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

bindir = $(DESTDIR)$(PREFIX)/bin
libdir = $(DESTDIR)$(LIBDIR)
# The command looks here, from its own folder, whatever LIBDIR is.
privatedir = $(DESTDIR)$(PREFIX)/lib/gputally
includedir = $(DESTDIR)$(PREFIX)/include
datadir = $(DESTDIR)$(PREFIX)/share
docdir = $(datadir)/doc/gputally
unitdir = $(DESTDIR)$(PREFIX)/lib/systemd/system
# DKMS looks nowhere else, whatever the prefix.
dkmsdir = $(DESTDIR)/usr/src/gputally-$(VERSION)

INSTALL_DATA := install -D -m 644
MANUAL := $(wildcard Documentation/*/*.rst Documentation/examples/*.[ch])
MAN_PAGE := $(if $(shell command -v rst2man),build/gputally.1)

# The loader finds a library in /usr/local/lib only through its cache.
refresh_loader = $(if $(DESTDIR),,$(if $(filter /usr/%,$(LIBDIR)),-/sbin/ldconfig))

.PHONY: install uninstall install-dkms uninstall-dkms deb

build/gputally.1: Documentation/reference/commands.rst packaging/man-page.sh debian/changelog
	@mkdir -p $(@D)
	packaging/man-page.sh $(VERSION) <$< >$@

install: user $(MAN_PAGE)
	install -D -t "$(bindir)" build/gputally
	$(INSTALL_DATA) -t "$(libdir)" build/libgputally.a build/libgputally.so.$(SOVERSION)
	ln -sf libgputally.so.$(SOVERSION) "$(libdir)/libgputally.so"
	$(INSTALL_DATA) -t "$(includedir)" lib/include/gputally.h
	$(INSTALL_DATA) -t "$(includedir)/linux" uapi/linux/gputally.h
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' lib/gputally.pc.in | \
		$(INSTALL_DATA) /dev/stdin "$(libdir)/pkgconfig/gputally.pc"
	$(INSTALL_DATA) packaging/completion.sh "$(datadir)/bash-completion/completions/gputally"
	sed 's|@PREFIX@|$(PREFIX)|' packaging/gputally-monitor.service.in | \
		$(INSTALL_DATA) /dev/stdin "$(unitdir)/gputally-monitor.service"
	$(INSTALL_DATA) -t "$(datadir)/gputally" packaging/grafana-dashboard.json
	for page in $(MANUAL:Documentation/%=%); do \
		$(INSTALL_DATA) Documentation/$$page "$(docdir)/$$page" || exit; \
	done
ifneq ($(HSA_LIBRARY),)
	$(INSTALL_DATA) -t "$(privatedir)" $(HSA_LIBRARY)
else
	@echo "no library for ROCm programs is installed: it needs libhsa-runtime-dev" >&2
endif
ifdef MAN_PAGE
	$(INSTALL_DATA) -t "$(datadir)/man/man1" $(MAN_PAGE)
else
	@echo "no man page is installed: it needs rst2man, of python3-docutils" >&2
endif
	$(refresh_loader)

uninstall:
	$(RM) "$(bindir)/gputally" "$(includedir)/gputally.h" "$(includedir)/linux/gputally.h" \
		$(foreach suffix,a so so.$(SOVERSION),"$(libdir)/libgputally.$(suffix)") \
		"$(libdir)/pkgconfig/gputally.pc" "$(datadir)/man/man1/gputally.1" \
		"$(datadir)/bash-completion/completions/gputally" "$(unitdir)/gputally-monitor.service"
	$(RM) -r "$(privatedir)" "$(docdir)" "$(datadir)/gputally"
	$(refresh_loader)

install-dkms:
	for file in $$(find kmod common uapi -name '*.[ch]' -o -name Kbuild); do \
		$(INSTALL_DATA) $$file "$(dkmsdir)/$$file" || exit; \
	done
	sed 's/#MODULE_VERSION#/$(VERSION)/' kmod/dkms.conf | \
		$(INSTALL_DATA) /dev/stdin "$(dkmsdir)/dkms.conf"

uninstall-dkms:
	$(RM) -r "$(dkmsdir)"

# In a copy, because dpkg-buildpackage cleans the tree and writes to its parent.
deb:
	@command -v dh_dkms >/dev/null || \
		{ echo "this needs: apt install build-essential debhelper dh-dkms" >&2; exit 1; }
	$(RM) -r build/deb
	mkdir -p build/deb/source
	cp -R $(filter-out build,$(wildcard *)) build/deb/source
	cd build/deb/source && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign
	$(RM) -r build/deb/source
