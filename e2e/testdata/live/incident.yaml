- name: checkout fails
  set: {payload: '{"id": "1", "state": "firing", "text": "Checkout answers 500 to every request"}'}
  fields: {severity: outage}
- name: the database is down
  set: {payload: '{"id": "2", "state": "firing", "text": "The primary database is unreachable, and the shop shows an error page"}'}
  fields: {severity: outage}
- name: payments are declined
  held_out: true
  set: {payload: '{"id": "3", "state": "firing", "text": "100% of card payments have failed for 10 minutes"}'}
  fields: {severity: outage}
- name: slow pages
  set: {payload: '{"id": "4", "state": "firing", "text": "Product pages take 4 s to load, up from 0.5 s. Orders still go through"}'}
  fields: {severity: degraded}
- name: a disk fills
  set: {payload: '{"id": "5", "state": "firing", "text": "The disk of the database server is 91% full, and will be full in two days"}'}
  fields: {severity: degraded}
- name: a replica is lost
  held_out: true
  set: {payload: '{"id": "6", "state": "firing", "text": "One of three web servers is down. The other two handle all requests"}'}
  fields: {severity: degraded}
- name: a test alert
  set: {payload: '{"id": "7", "state": "firing", "text": "This is a test notification from the monitor. No action is needed"}'}
  fields: {severity: noise}
- name: a backup went well
  set: {payload: '{"id": "8", "state": "firing", "text": "The nightly backup finished successfully in 12 minutes"}'}
  fields: {severity: noise}
- name: a heartbeat
  held_out: true
  set: {payload: '{"id": "9", "state": "firing", "text": "Watchdog: this alert always fires, to show that alerting works"}'}
  fields: {severity: noise}
