summary: >-
  The forward of {server} picks at random between the site's {private} and the public {public}, so names that only the
  site has fail some of the time.
fix: >-
  Name only resolvers that agree in {place}. Or put the site's first, and give the forward the option `policy
  sequential`.
forward: "the forward on {at}"
