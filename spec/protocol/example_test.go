package protocol_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/tfconform/conform/spec/protocol"
)

// The harness reads an adapter's handshake, and then answers in the framing that it names.
func ExampleReader() {
	reader := protocol.NewReader(strings.NewReader(`{"protocol": 1, "framing": "json", "name": "mine"}
{"id": 2, "equal": true}
`))
	hello, err := reader.ReadHello()
	if err != nil {
		log.Fatal(err)
	}
	response := &protocol.Response{}
	err = reader.Read(protocol.Framing(hello.Framing), response)
	fmt.Println(hello.Name, response.Id, response.GetEqual(), err)
	// Output: mine 2 true <nil>
}
