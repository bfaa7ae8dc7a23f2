# pawl run lead.yaml --set name=Purchasing --set email=purchasing@example.com --set message="We need 200 mugs with our logo."
# Once it is published, `pawl serve` offers the form at /forms/lead.
name: lead
description: Tell us what you need, and we will write back.

fields:
  name: text
  email: {type: text, description: Where we can reach you}
  company: {type: text, optional: true}
  message: {type: text, description: What are you looking for?}
  kind:                            # a small model seldom picks "other", so the usual kinds have names
    type: choice
    options: [lead, advertiser, applicant, spam, other]
    description: "lead: wants to buy or order our goods. advertiser: wants to sell us something. applicant: wants a job. spam: a scam, a test or nonsense"
  letter: {type: text, description: "A new mail from us to the sender, in their language. It greets and thanks them first, and has no placeholder"}
  answers: {type: number, description: How many mails the lead has sent since}

trigger:
  type: form
  form: [name, email, company, message]

steps:
  read:
    agent: >-
      Someone wrote to our shop. Work out what kind of sender this is. Only if they want to buy from us, write a short,
      friendly reply that thanks them and asks for what we need to make an offer. Promise no price and no date.
    input: [name, company, message]
    output: [kind, letter]
    next: route
  route:
    condition: kind
    rules:
      - {is: lead, next: answer}
  answer:
    action: mail.send              # anyone can type any address into a form, so a person approves each mail
    with: {to: "{{ email }}", subject: Your enquiry, body: "{{ letter }}"}
    next: pause
  pause: {wait: 3d, next: look}    # the run is put away meanwhile, and outlasts restarts
  look:
    action: mail.search
    with: {from: "{{ email }}", since: "{{ now().AddDate(0, 0, -3) }}", limit: 1}
    result: {answers: "{{ result.total }}"}
    next: silent
  silent:
    condition: answers
    rules:
      - {is: 0, next: remind}
  remind:
    agent: The lead has not answered our {{ letter }} for three days. Write a two-sentence follow-up.
    input: [name]
    output: [letter]
    next: follow_up
  follow_up:
    action: mail.send
    with: {to: "{{ email }}", subject: Your enquiry, body: "{{ letter }}"}
