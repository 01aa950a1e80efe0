# The handler of every extern block. MODE says how the call goes.
case $MODE in
fail) exit 1 ;;
junk) echo '{"fail": "unheard_of"}' ;;
unknown) kill -9 $$ ;;
crash) kill -9 $PPID ;;
*) echo '{"output": {"ok": true}}' ;;
esac
