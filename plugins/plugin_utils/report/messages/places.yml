corefile: "the Corefile in {source}"
imported: "{file}, imported by {corefile}"
field: "{field} in {place}"
line: "line {line} of {place}"
