//go:build !windows

package main

import "os"

func takesControlCodes(*os.File) bool { return true }
