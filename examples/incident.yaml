# pawl run incident.yaml --set payload='{"id": "7", "state": "firing", "text": "Checkout answers 500 to every request"}'
# To take alerts at /hooks/incident: pawl secret add incidents, then pawl publish incident.yaml
name: incident
description: Sorts a monitor's alerts, and wakes someone only for an outage.

fields:
  severity:
    type: choice
    options: [outage, degraded, noise]
    description: "outage: customers cannot buy. degraded: they can, but something is slow or at risk. noise: nothing to do"
  summary: {type: text, description: "What is broken, for whom, and what to look at first"}

trigger:
  type: webhook                    # fills payload
  secret: incidents
  when: "{{ payload.state == 'firing' }}"
  key: "{{ payload.id }}"          # a monitor repeats an alert for as long as it lasts
  reset: "{{ payload.state == 'resolved' }}"   # after that, the same alert is a new incident

steps:
  triage:
    agent: Judge how bad the alert in {{ payload }} is. If in doubt, choose the worse.
    output: [severity, summary]
    next: route
  route:
    condition: severity
    rules:
      - {is: noise, next: end}
      - {is: degraded, next: report}
    otherwise: page                # also if the agent could not tell
  page:
    action: mail.send
    with: {to: on-call@example.com, subject: An outage needs you, body: An alert was judged to be an outage. Pawl's inbox has the details.}
    # Nobody is awake to approve, and no word of this mail comes from the alert.
    approval: {unless: {to: {is: on-call@example.com}}}
    next: report
  report:
    action: mail.send
    with: {to: operations@example.com, subject: "Incident: {{ severity ?? 'unclear' }}", body: "{{ summary ?? toJSON(payload) }}"}
