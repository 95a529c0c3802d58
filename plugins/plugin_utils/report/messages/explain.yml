hop: "{who:^}: {says}"
planned-line: "line {line} of the planned Corefile"
hidden: "{when}, once other faults or the next install no longer hide it, from {hosts} ({label}): it {end}"
