---
unstartable: "{server:^} couldn't start on a Corefile with the zones in {variable}, so they are not added. {problem}"
unstartable-fix: "Correct {variable}. {fix}"
