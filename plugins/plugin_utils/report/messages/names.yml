any: any outside name
any-in: "a name in {zone}"
services: the names of Services
