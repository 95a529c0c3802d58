localhost: resolvers answer every name under localhost with the loopback address
loopback: "{zone} answers every name under it with the loopback address"
spelt: "{zone} answers every name under it with the address that the domain spells"
router: "{zone}, a default of some routers, is registered and answers every name under it"
customer: "{zone} answers every name under it with its owner's address"
