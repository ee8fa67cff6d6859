import asyncio
import socket

from bayes_ui.host.streamlit_internals import disable_nagle_algorithm


def test_disable_nagle_algorithm_applies_to_socket_without_protocol():
    async def read_no_delay_option():
        listener, options = socket.socket(socket.AF_INET), asyncio.Queue()
        listener.bind(("127.0.0.1", 0))

        def record_option(_, writer):
            connection = writer.get_extra_info("socket")
            options.put_nowait(connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
            writer.close()

        async with await asyncio.start_server(record_option, sock=listener):
            with socket.create_connection(listener.getsockname()):
                return await options.get()

    disable_nagle_algorithm()
    assert asyncio.run(read_no_delay_option())
