package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/agents/skill"
	"github.com/fgc/fgc/internal/cli"
)

func init() { register(newSkill) }

func newSkill() *cobra.Command {
	var only string
	var force, addParagraph bool
	install := &cobra.Command{
		Use:   "install [DIR]",
		Short: "Write the skill into a project, for Codex and Claude Code",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			unwanted := func(a skill.Agent) bool { return only != "" && a.Name != only }
			agents := slices.DeleteFunc(slices.Clone(skill.Agents), unwanted)
			if len(agents) == 0 {
				return usageError(cmd, fmt.Errorf("--for wants codex or claude, not %q", only))
			}
			paths, err := skill.Install(dir, agents, force)
			if err != nil {
				return err
			}
			for _, path := range paths {
				fmt.Println("Wrote", path)
			}
			if !addParagraph {
				fmt.Print("\nAdd this to AGENTS.md, or pass --agents-md:\n\n", skill.Paragraph)
			} else if path, err := skill.AddParagraph(dir); err == nil {
				fmt.Println(path, "tells agents to use it")
			} else {
				return err
			}
			fmt.Println("\nTo give an agent fgc's tools as well:")
			for _, agent := range agents {
				fmt.Println(" ", agent.AddServer)
			}
			return nil
		},
	}
	install.Flags().StringVar(&only, "for", "", "install only for `AGENT`: codex or claude")
	install.Flags().BoolVar(&force, "force", false, "replace a skill that has been edited")
	install.Flags().BoolVar(&addParagraph, "agents-md", false, "add a paragraph to AGENTS.md")
	cli.CompleteFlag(install, "for", "codex", "claude")
	return group("skill", "Teach a coding agent to model first", install)
}
