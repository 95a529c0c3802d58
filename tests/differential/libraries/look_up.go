// Print "NAME ADDRESS..." for each argument. They are looked up side by side, since some wait for a timeout.
package main

import (
	"fmt"
	"net"
	"os"
	"strings"
)

func main() {
	lines := make(chan string)
	for _, name := range os.Args[1:] {
		go func() {
			addresses, _ := net.LookupHost(name)
			lines <- name + " " + strings.Join(addresses, " ")
		}()
	}
	for range os.Args[1:] {
		fmt.Println(<-lines)
	}
}
