-- The :Nextword command.
local clients = require("nextword.client")
local install = require("nextword.install")
local modes = require("nextword.modes")
local server = require("nextword.server")

local M = {}

local function show_warning(message)
  vim.notify("nextword: " .. message, vim.log.levels.WARN)
end

local function toggle()
  local on = not vim.lsp.is_enabled("nextword")
  clients.enable(on)
  vim.notify(on and "nextword: on" or "nextword: off")
end

local function toggle_buffer()
  local on = vim.b.nextword == false
  clients.enable_in_buffer(on)
  vim.notify(("nextword: %s in this buffer"):format(on and "on" or "off"))
end

--- Return a subcommand that runs the server's `command` on its argument, or on the word at the cursor.
---@param command string
---@return fun(word?: string)
local function create_word_subcommand(command)
  return function(word)
    local client = clients.get_current()
    if not client then
      show_warning("no server is attached to this buffer")
    elseif word then
      client:exec_cmd({ title = command, command = command, arguments = { word } })
    else
      -- The server says what the word at the cursor is: <cword> would stop at an apostrophe.
      vim.lsp.buf.code_action({
        apply = true,
        filter = function(action)
          return action.command == command or vim.tbl_get(action, "command", "command") == command
        end,
      })
    end
  end
end

---@param term? string
local function remove_term(term)
  if not term then
    return show_warning("use :Nextword remove TERM")
  end
  create_word_subcommand("nextword.removeFromDictionary")(term)
end

---@param word? string
local function unblock(word)
  local client = clients.get_current()
  if not client then
    return show_warning("no server is attached to this buffer")
  elseif word then
    return client:exec_cmd({ title = "Unblock", command = "nextword.unblockWord", arguments = { word } })
  end
  client:exec_cmd({ title = "Blocked words", command = "nextword.blockedWords" }, nil, function(_, words)
    if #(words or {}) == 0 then
      return vim.notify("nextword: no word is blocked")
    end
    vim.ui.select(words, { prompt = "Suggest again:" }, function(chosen)
      return chosen and unblock(chosen)
    end)
  end)
end

local function reinstall_server()
  local command, origin = server.get_command()
  if origin ~= "private" then
    return show_warning(("nothing to install, as %s is in use"):format(command[1]))
  end
  server.install({ "--force" }, clients.restart)
end

local function neural(words)
  local action, model = (words or ""):match("^(%S*)%s*(.*)$")
  if action ~= "install" and action ~= "remove" then
    return show_warning("use :Nextword neural install [MODEL] or :Nextword neural remove")
  end
  require("nextword.neural").run_action(action, model ~= "" and model or nil)
end

local SUBCOMMANDS = {
  add = create_word_subcommand("nextword.addToDictionary"),
  block = create_word_subcommand("nextword.blockWord"),
  buffer = toggle_buffer,
  cancel = install.cancel,
  correct = require("nextword.spelling").correct_word,
  install = reinstall_server,
  mode = modes.select_mode,
  neural = neural,
  remove = remove_term,
  toggle = toggle,
  unblock = unblock,
}

local function dispatch_command(call)
  local name = call.fargs[1] or "toggle"
  if not SUBCOMMANDS[name] then
    show_warning(("no subcommand %q; see :help :Nextword"):format(name))
  elseif install.process and (name == "install" or name == "neural") then
    show_warning("an install is under way; try again when it ends")
  else
    SUBCOMMANDS[name](call.fargs[2] and table.concat(call.fargs, " ", 2))
  end
end

local function complete(lead, line)
  local names = line:find("%sneural%s+%S*$") and { "install", "remove" }
    or line:find("%smode%s+%S*$") and modes.NAMES
    or line:find("^%s*%S+%s+%S*$") and vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))
    or {}
  return vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, names)
end

function M.setup()
  vim.api.nvim_create_user_command("Nextword", dispatch_command, {
    nargs = "*",
    complete = complete,
    desc = "Next-word prediction: mode, toggle, buffer, correct, add, remove, block, unblock, install, neural, cancel",
  })
end

return M
