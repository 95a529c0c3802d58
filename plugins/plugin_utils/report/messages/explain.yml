hop: "{who:^}: {says}"
planned-line: "line {line} of the planned Corefile"
