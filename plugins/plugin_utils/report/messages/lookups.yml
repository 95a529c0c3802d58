---
# One real reply, by its status.
answer: "{server} answers {name} with {addresses}"
nodata: "{server} says that {name} has no address"
nxdomain: "{server} says that there is no {name}"
servfail: "{server} fails on {name} (SERVFAIL)"
refused: "{server} refuses {name}"
timeout: "{server} gives no reply for {name}"
unreachable: "{server} can't be reached"
truncated: "{server} cuts its reply for {name} short"
malformed: "{server} gives a broken reply for {name}"

hop: "Measured from {nodes}: {reply}, in {ms} ms."
hop-lossy: "Measured from {nodes}: {reply}, in {ms} ms. {lost} of {sent} queries were lost."
hop-silent: "Measured from {nodes}: {reply}."
