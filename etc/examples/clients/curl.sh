#!/bin/sh
# The calls of the three Python examples, with curl. It needs GRIDGATE_URL and GRIDGATE_TOKEN.
set -eu
url=${GRIDGATE_URL%/}/

# The token does not go on the command line, where other users would see it.
request() {
    curl --silent --show-error --fail-with-body --header @/dev/fd/3 "$@" 3<<END
Authorization: Bearer $GRIDGATE_TOKEN
END
}

soap() {
    request --header 'Content-Type: text/xml' --data-binary \
        "<Envelope xmlns='http://schemas.xmlsoap.org/soap/envelope/'><Body>$1</Body></Envelope>" "$url"
}

text_of() { sed -n "s|.*<\([a-z]*:\)\{0,1\}$1\( [^>]*\)\{0,1\}>\([^<]*\)<.*|\3|p"; }

echo '== A broker'
address=$(soap "
    <CreateActivity xmlns='http://schemas.ggf.org/bes/2006/08/bes-factory'><ActivityDocument>
      <JobDefinition xmlns='http://schemas.ggf.org/jsdl/2005/11/jsdl'><JobDescription><Application>
        <POSIXApplication xmlns='http://schemas.ggf.org/jsdl/2005/11/jsdl-posix'>
          <Executable>/bin/echo</Executable><Argument>hello</Argument>
        </POSIXApplication>
      </Application></JobDescription></JobDefinition>
    </ActivityDocument></CreateActivity>" | text_of Address)
soap "
    <WaitForActivities xmlns='urn:gridgate:control:1'>
      <ActivityIdentifier><Address xmlns='http://www.w3.org/2005/08/addressing'>$address</Address></ActivityIdentifier>
      <Timeout>600</Timeout>
    </WaitForActivities>" | text_of Outcome
echo
request "${url}v1/jobs/${address##*/}/stdout"

echo '== A monitor'
request "${url}v1/hosts"
request "${url}v1/queues"
request "${url}v1/jobs?state=Pending"

echo '== A reservation client'
name=$(soap "
    <CreateReservation xmlns='urn:gridgate:ardl:1'><ReservationDefinition><ReservationDescription>
      <TimeWindow><Duration>PT10M</Duration></TimeWindow>
      <Resources><ReservedSlotsCount>1</ReservedSlotsCount></Resources>
    </ReservationDescription></ReservationDefinition></CreateReservation>" | text_of ReservationName)
soap "<CancelReservation xmlns='urn:gridgate:ardl:1'><ReservationID>$name</ReservationID></CancelReservation>" |
    text_of State
echo
