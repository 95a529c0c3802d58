bugfixes:
  - "dnsmasq's ``bogus-priv`` no longer hides a forward of a wider zone, such as ``server=/in-addr.arpa/``."
