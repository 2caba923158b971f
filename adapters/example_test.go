package adapters_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/spec/protocol"
)

// An adapter's main function gives Serve os.Stdin and os.Stdout.
func ExampleServe() {
	ping, answers := strings.NewReader(`{"id": 7}`+"\n"), &bytes.Buffer{}
	err := adapters.Serve(context.Background(), impl.Reference{}, ping, answers, protocol.JSON)
	if err != nil {
		log.Fatal(err)
	}

	reader, response := protocol.NewReader(answers), &protocol.Response{}
	hello, err := reader.ReadHello()
	if err != nil {
		log.Fatal(err)
	}
	err = reader.Read(protocol.JSON, response)
	fmt.Println(hello.Name, response.Id, err)
	// Output: reference 7 <nil>
}
